"""Masking keys, tokens and passwords in text."""

import re
from functools import cache

MASK = "[masked]"

# Every pattern opens with a literal and none looks far ahead and then fails, so time is linear.
# `_` may have been escaped on its way into Markdown.
_ = r"\\?_"
_BODY = r"(?:[A-Za-z0-9-]|\\?_)"
_KEYS = {
    "sk-": rf"{_BODY}{{20,}}",
    "sk": rf"{_}(?:live|test){_}[A-Za-z0-9]{{16,}}",
    "rk": rf"{_}(?:live|test){_}[A-Za-z0-9]{{16,}}",
    "whsec": rf"{_}[A-Za-z0-9]{{24,}}",
    "gh": rf"[pousr]{_}[A-Za-z0-9]{{20,}}",
    "github": rf"{_}pat{_}{_BODY}{{20,}}",
    "glpat-": rf"{_BODY}{{20,}}",
    "xox": r"[abeprs]-[A-Za-z0-9-]{10,}",
    "xapp-": r"\d[A-Za-z0-9-]{10,}",
    "xai-": r"[A-Za-z0-9]{40,}",
    "pplx-": r"[A-Za-z0-9]{40,}",
    "gsk": rf"{_}[A-Za-z0-9]{{40,}}",
    "hf": rf"{_}[A-Za-z0-9]{{30,}}",
    "npm": rf"{_}[A-Za-z0-9]{{30,}}",
    "pypi-": rf"AgE{_BODY}{{30,}}",
    "AKIA": r"[A-Z0-9]{16}\b",
    "ASIA": r"[A-Z0-9]{16}\b",
    "AIza": rf"{_BODY}{{30,}}",
    "GOCSPX-": rf"{_BODY}{{20,}}",
    "ya29.": rf"{_BODY}{{30,}}",
    "SG.": rf"{_BODY}{{20,24}}\.{_BODY}{{30,}}",
    "eyJ": rf"{_BODY}{{8,}}+\.eyJ{_BODY}++\.{_BODY}*",
}
_NAME = (
    rf"pass(?:word|wd|phrase)|(?<=_)pass|pwd|secret|token|密码|密碼|密钥|パスワード"
    rf"|(?:api|access|secret|private|account)(?:{_}|[ -])?key"
)
_RANDOM = rf"(?={_BODY}{{0,40}}\d)(?={_BODY}{{0,40}}[A-Za-z]){_BODY}{{20,}}"
# Names that say little, and looser ways to give a value, count only before a value that looks like a secret.
_LOOSE = (
    rf"(?i)(?P<lead>(?:_key(?:{_}base)?[\"']? ?[=:] ?|[?&]key=|authorization: ?token "
    rf"|(?:{_NAME})(?:\*\*)?(?: is:? | \| | |>))[\"'`]?){_RANDOM}"
)
_TOLD_PASSWORD = (
    r"(?i)(?P<lead>(?:password is:? |--password |<password>|密码是 ?)[\"'`]?)"
    r"(?=[a-z!#%&*@_]{0,30}\d)(?!\d+[ -][a-z]{3})[a-z0-9!#$%&*@_+-]{6,}"
)
_SETTINGS = {
    "://": r"(?P<lead>://[^\s/:@]{0,100}:)[^\s/]{1,200}(?=@[\w\[])",
    "hooks.slack.com": r"(?P<lead>hooks\.slack\.com/services/)[\w/]{20,}",
    "/api/webhooks/": r"(?P<lead>/api/webhooks/\d+/)[\w-]{20,}",
    "sig=": r"(?P<lead>[?&;]sig=)[\w%+/=]{20,}",
    ":AA": rf"(?P<lead>\d{{8}}:)AA{_BODY}{{33,}}",
    "curl ": r"(?P<lead>curl [^\n]{0,200}?(?<= )(?:-u|--user) [\"']?[^\s:]{1,100}:)[^\s\"'`]+",
    "earer ": rf"(?P<lead>[Bb]earer +)(?=[^\s\d]{{0,60}}\d|[\w-]{{32}})(?:{_BODY}|[.~+/]){{12,}}(?<!\.)=*",
    "Basic ": r"(?P<lead>[Aa]uthorization[\"']?: *[\"']?Basic +)[A-Za-z0-9+/]{8,}=*",
    "PRIVATE KEY": (
        r"(?P<lead>)-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S])*+-----END [A-Z ]{0,40}-----|(?:(?:[\s>]|\\n)*+[A-Za-z0-9+/=]{16,})+)"
    ),
}
_ASSIGNMENT = (
    rf"(?i)(?P<name>{_NAME})(?:\\?[\"']|\*\*)?[ \t]{{0,20}}(?P<sign>=>|:=|[:=：])(?:\*\*)?[ \t]{{0,20}}"
    r"(?:\\?(?P<quote>[\"'`])(?P<quoted>[^\"'`\n]{4,500}?)\\?(?P=quote)"
    r"|(?P<bare>(?:(?!&\w{1,40}=)[^\s\"'`,;|，。；、）]){4,}))"
)
_NAME_ENDS = ("pass", "pwd", "secret", "token", "key", "密", "パスワード")
_PLACEHOLDER = r"(?i)\\?[$<{\[%=/~]|your|\.\.\.|x{4}|(?:\\?\*){3}|(?:true|false|none|null|nil|undefined)$"
_CODE = r"[A-Za-z_][\w.\\]*[(\[<]|[A-Za-z_\\]+(?:\.[A-Za-z_][\w\\]*)+$|[A-Z]+(?:\\?_[A-Z]+)+$"


def mask(text: str) -> str:
    for opening in _KEYS:
        if opening in text:
            text = _key(opening).sub(_unless_words, text)
    for sign, pattern in _SETTINGS.items():
        if sign in text:
            text = re.sub(pattern, _after_lead, text)
    lowered = text.lower()
    if not any(end in lowered for end in _NAME_ENDS):
        return text
    text = re.sub(_ASSIGNMENT, _assigned, text)
    return re.sub(_TOLD_PASSWORD, _after_lead, re.sub(_LOOSE, _after_lead, text))


@cache
def _key(opening: str) -> re.Pattern[str]:
    literal = re.escape(opening)
    # Within a word it is no key, unless that word is the `\n` of a quoted string.
    return re.compile(rf"{literal}(?:(?<![A-Za-z0-9_-]{literal})|(?<=\\n{literal})){_KEYS[opening]}")


def _unless_words(found: re.Match[str]) -> str:
    """`sk-learn-compatible-estimators` is no key."""
    return found[0] if re.fullmatch(r"[a-z]{1,15}(?:-[a-z]{1,15})+", found[0]) else MASK


def _after_lead(found: re.Match[str]) -> str:
    return found[0] if re.match(r"[$<{]", found[0][len(found["lead"]) :]) else found["lead"] + MASK


def _assigned(found: re.Match[str]) -> str:
    group = "quoted" if found["quote"] else "bare"
    value = found[group] if found["quote"] else found[group].rstrip(".)}]")
    if re.match(_PLACEHOLDER, value) or not _is_secret(found, value):
        return found[0]
    start = found.start(group) - found.start()
    return found[0][:start] + MASK + found[0][start + len(value) :]


def _is_secret(found: re.Match[str], value: str) -> bool:
    """Prose and code name passwords and tokens far more often than they give one."""
    name = found["name"].lower()
    mixed = not value.replace("-", "").replace("\\", "").replace("_", "").strip("*:?!").isalpha()
    if not found["quote"] and (re.match(_CODE, value) or not value.isascii()):
        return False
    if name in ("token", "secret"):
        return " " not in value and len(value) >= (8 if mixed else 20) and not value.isdigit()
    if found["quote"]:
        return name.startswith("pass") or " " not in value
    as_setting = found["sign"] == "=" and " " not in found[0] and name[-3:] not in value.lower()
    return mixed or len(value) >= 16 or as_setting
