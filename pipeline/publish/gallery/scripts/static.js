// The gallery of a finished build, from the state that is written in the page.
import { byId } from "./dom.js";
import { drawGallery } from "./gallery.js";
import { hasFailed } from "./notices.js";
import { count } from "./words.js";

const built = JSON.parse(byId("state").textContent);
const failures = built.recipes.filter(hasFailed).length;
const outputs = count(built.recipes.flatMap((each) => each.artifacts).length, "output");
byId("status").textContent = failures ? `${outputs}, ${count(failures, "recipe")} failed` : outputs;
byId("status").className = failures || built.notices.length ? "error" : "good";

const drawBuilt = () => drawGallery(built, { prefix: "./" });
addEventListener("hashchange", drawBuilt);
drawBuilt();
