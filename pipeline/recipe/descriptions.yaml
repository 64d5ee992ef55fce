# What an editor says of each key of a recipe or the settings, by the struct that has it.
Recipe:
  title: The document's title. By default, that of a lone page, or else the recipe's name.
  subtitle: Shown under the title.
  author: Shown as written.
  date: Shown as written. No date appears unless you give one.
  lang: A language code such as de or zh-CN, for fixed words, fonts and screen readers.
  theme: Colour, fonts, logo and paper, for every format.
  sources: What goes in, in this order. It is also all that the sessions may read.
  exclude: What is never published or shown to a model, even through an embed.
  model: The model for this recipe's sessions, or several to fall back through.
  sessions: What a model is to write. Without it, the sources are published as they are.
  judge: A model that is asked whether the sources support each claim.
  forbid: Words and phrases that must not appear in a model's text.
  unverified: Whether a claim that fails its checks is left out, or stays with a mark.
  outputs: The formats to make, each at most once.
  manual: Leaves the recipe out of a bare `build`.
Look:
  accent: A colour, such as "#23695B" in quotes, or teal.
  font: The font of the text.
  heading_font: The font of headings.
  code_font: The font of code.
  logo: A picture, by its path from the project's root.
  paper: The size of a page.
Selector:
  path: A file, a folder or a glob, from the project's root.
  tag: Pages with this tag, or one nested in it.
  page: The page that a link with this name means.
  depth: With `page`, also the pages up to this many links away.
  conversation: A chat export, or a glob of them.
  title: Conversations whose title holds this.
  id: The conversation with this id.
  match: Conversations that mention this.
  since: Only from this day on, such as 2026-09-01 or 7 days.
  until: Only up to this day.
  search: The sources that a search for these words ranks highest.
  limit: With `search`, how many sources.
Output:
  format: What to make.
  from: The sessions whose text it holds. By default all, in the recipe's order.
  template: For docx and pptx, a file whose styles and layouts to use.
  css: For pdf, html and site, a stylesheet.
  file: A file that a session's code made, to be published as it is.
  folder: For wiki, where in the knowledge base the pages are written.
Session:
  id: Names the session, and its files in lock/.
  prompt: What to write. Under `for_each` it may use {{ item.title }}, path, name, tags and properties.
  skill: A skill that is loaded from the start. `wikibake skills` lists them.
  for_each: Runs once for each source that this selects.
  needs: Sessions whose text this one is shown.
  model: The model for this session, or several to fall back through.
  tools: "Further tools: run_python, run_skill_script, web_fetch, ask_user, or a server under `mcp`."
  budget: The most that this session may spend.
  judge: A model that is asked whether the sources support each claim.
  forbid: Words and phrases that must not appear, besides the recipe's.
  unverified: Whether a claim that fails its checks is left out, or stays with a mark.
Budget:
  tokens: Input and output tokens together.
  dollars: Holds only models that have a price.
  turns: Calls to the model.
Settings:
  model: local, anthropic:NAME, openai:NAME, ollama:NAME or a name under `models`; or several to fall back through.
  models: Your own servers and models, by name.
  prices: Dollars per million tokens, by model.
  ignore: Globs for files that are no part of the knowledge base.
  budget: The most that one build may spend.
  global_skills: Shows the skills in your home folder.
  roots: Folders outside the project to read from, by the name that they appear under.
  sandbox: Limits on each run of a model's code.
  web: For the tool web_fetch.
  mcp: MCP servers by name, for sessions to list under `tools`.
Model:
  api: Chat Completions, OpenAI's Responses, Anthropic's Messages, or the embedded runtime.
  base_url: The server's address, such as http://127.0.0.1:8000/v1.
  name: The model, as its server knows it.
  api_key_env: The name of the environment variable that holds the key.
  context: The window, in tokens.
  max_output: The cap on one reply, in tokens.
  timeout: Seconds of silence after which a call is given up.
  small: Has code attach the citations, for a model that cannot be trusted to.
  vision: Whether it is sent pictures.
  price: Dollars per million tokens.
Price:
  input: Dollars per million tokens sent.
  output: Dollars per million tokens written.
Root:
  path: Absolute, or from the project's root.
  description: Shown to sessions that have a source there.
Limits:
  seconds: How long it may run.
  memory_mb: How much memory it may use.
  disk_mb: How much it may write.
Web:
  allow: Hosts, perhaps with a port, that may be fetched though they are private.
  seconds: How long to wait for a page.
Server:
  command: The program to start.
  args: Its arguments.
  env: The names of environment variables to pass on to it.
  url: The address of a server that is already running.
  api_key_env: The name of the environment variable that holds its key.
  only: Offers only these of its tools.
  timeout: Seconds to start, and for each call.
