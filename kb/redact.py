"""Taking hosts, users and secrets out of a log, for a post to a public list.

Each name has one stand-in throughout, since it can decide a fault that two names differ.
"""

import re
from collections.abc import Iterable
from ipaddress import ip_address

from kb.addresses import MACHINE, SPELT, hide

SECRET = "REDACTED"
# In each, the group `kept` is what introduces the secret.
SECRETS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<kept>-----BEGIN [A-Z ]{1,40}-----\s?)[\w+/=\s]++",
        r"(?P<kept>)(?<![\w-])eyJ[\w-]{8,}+(?:\.[\w-]*+){0,2}",  # a JSON web token
        r"(?P<kept>>#)\d++#\d++(?:#(?:\[[^\]\n]{0,500}\])?[\w.]*+)?",  # a claim id
        r"(?P<kept>\b(?:Bearer|Authorization: Basic) )[\w.~+/=-]{8,}+",
        r"(?P<kept>://)[^\s/@:]{1,100}+:[^\s/@]{1,200}+(?=@)",
        r"(?P<kept>://[^\s?]{1,500}+\?)[^\s'\")>]++",  # a signed URL's query
        r"(?P<kept>(?i:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret)[_-]?key(?:_?id)?"
        r"|claim_?id)[\"']?[ \t]{0,4}=[ \t]{0,4}[\"']?)(?![/$<]|(?i:true|false)\b)[^\s\"',;]++",
        r"(?P<kept>(?:[Pp]assword|[Ss]ecret|_token|_key)\"?: ?\"?|--password[ =]"
        r"|condor_store_cred .{0,80}-p )[^\s\"',;]++(?=[\"',;]|[ \t]*+(?:\n|$| -))",
        r"(?P<kept>)\b(?:[0-9a-fA-F]{32,}+|AKIA[A-Z0-9]{16}|gh[pos]_\w{20,}+)\b",
        r"(?P<kept>/CN=|, ?CN=)[^/\n\"',]{1,80}+",
    )
]
SOCKET_OPTIONS = re.compile(r"(?<=\d)\?(?:addrs|alias|sock|noUDP|CCBID|Priv)[^\s>]*+")
IP_ADDRESS = re.compile(
    r"(?<![\w.])\d{1,3}+(?:\.\d{1,3}+){3}(?!\.?\d)"
    r"|(?<![\w:])(?:[0-9a-fA-F]{0,4}+:){2,7}+[0-9a-fA-F]{1,4}+(?![\w:.])"
)

NAME = r"[A-Za-z][\w-]{0,62}+(?:\.[\w-]{1,63}+){0,8}+"
VALUE = r"\"? {0,9}+(?:==?|=\?=|:| is) {0,9}+[\"']?"
# Where a name shows itself to be a user's or a host's. It is then replaced wherever it stands.
USER = re.compile(
    r"(?:/(?:homes?|[Uu]sers?|u|staging|scratch)\d?/(?:\w/)?+"  # large sites sort by initial
    r"|\\(?i:users|documents and settings)\\|(?<![\w~])~"
    r"|\b(?:by|as|for|of|to|from) (?:user|owner) [\"']?|\b(?:[Uu]ser|[Oo]wner|user_priv as) [\"']"
    rf"|\b(?:(?:Os|Remote|AcctGroup)?(?:User|Owner)|user(?:name)?|owner|USER|LOGNAME){VALUE}"
    r"|\bTotal for |\buid=\d++\("
    rf"|^ *+\d++\.\d++ ++(?={NAME} ++\d\d?/\d)|^(?={NAME} ++(?:ID|CMD|DAG): )"
    rf"|(?<![\w.+-])(?=\d*+[A-Za-z][\w.+-]{{0,64}}+@[\w…]))(?P<name>[\w+-]{{1,64}}+(?:\.[\w+-]{{1,64}}+){{0,4}}+)",
    re.MULTILINE,
)
HOST = re.compile(
    r"(?:\w@|\b(?:[Hh]ost|[Mm]achine|[Nn]ode|[Dd]omain) [\"']|-- (?:Schedd|Submitter): "
    rf"|(?:\b[Mm]achine|\b[Hh]ost(?:name)?|_HOST|HOSTNAME|Domain|_DOMAIN){VALUE}|alias="
    r"|\b(?:host|machine|node|point|on|to|from) (?=[a-z][a-z-]{1,40}+\d[\w-]*+(?![./]\w))"
    r"|\b(?!file)\w{2,9}://|^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d (?=\S++ \S+:))"
    rf"(?P<name>{NAME})(?![@\w])",
    re.MULTILINE,
)
# Any other dotted name is a host's if it ends as one does; files and attributes are dotted too.
DOMAIN = re.compile(
    r"(?<![\w.-])(?:[A-Za-z0-9][\w-]{0,62}+\.){1,8}"
    r"(?:com|org|net|edu|gov|mil|int|cloud|(?<!config\.)local|localdomain|internal|lan|domain"
    r"|cluster|corp|io|eu|uk|de|fr|it|ch|es|nl|be|at|se|no|dk|fi|cz|pt|gr|hu|ro|ru|ie|il|tr|us|ca"
    r"|br|mx|ar|cl|au|nz|jp|cn|tw|kr|hk|sg|za"
    r"|(?:(?<=\.ac\.)|(?<=\.co\.)|(?<=\.(?:edu|res|gov|org|com)\.))[a-z]{2})(?![\w(-]|\.\w)"
)
WORD = re.compile(r"[\w+-]++(?:\.[\w+-]++)*+")
PART = re.compile(r"[^\W_]{3,}+")
NAMELESS = re.compile(
    rf"{MACHINE.pattern}|localhost|family|child|parent|matchsession|password|{SECRET}|query|all"
    r"|undefined|unknown|true|false|the|a|an|not|no|is|log|job|jobs|priv|submit|execute|user|users"
    r"|dir_\d++|public|x86_64|ipv[46]|utf-?8|sha\d++|win\d++|x509\w*+|v\d++|x++|(?:my|target)\..*",
    re.IGNORECASE,
)


def redact(text: str) -> str:
    """Codes, ports, versions, knobs and the rest of each path stay as they are."""
    text = SPELT.sub(hide, text)  # leaves name@…, whose name is then found as any user's is
    for secret in SECRETS:
        text = secret.sub(rf"\g<kept>{SECRET}", text)
    hosts = [*names(HOST, text), *DOMAIN.findall(text)]
    stand_ins = numbered("USER", names(USER, text)) | numbered("HOST", hosts)
    for host in hosts:  # "node7" alone is the same machine; "submit" alone is a word
        if not (short := host.partition(".")[0]).isalpha() and not short.isdigit():
            stand_ins.setdefault(short.lower(), stand_ins[host.lower()])
    text = SOCKET_OPTIONS.sub("", text)
    addresses = numbered("IP", filter(is_remote, IP_ADDRESS.findall(text)))
    text = IP_ADDRESS.sub(lambda found: addresses.get(found[0].lower(), found[0]), text)
    return WORD.sub(lambda word: replaced(word[0], stand_ins), text)


def names(context: re.Pattern[str], text: str) -> list[str]:
    found = (match["name"] for match in context.finditer(text))
    return [name for name in found if not (NAMELESS.fullmatch(name) or name.isdigit())]


def numbered(kind: str, found: Iterable[str]) -> dict[str, str]:
    distinct = dict.fromkeys(name.lower() for name in found)
    return {name: f"{kind}{number}" for number, name in enumerate(distinct, 1)}


def is_remote(text: str) -> bool:
    """False for a time of day, and for the loopback address, which may be the fault itself."""
    try:
        address = ip_address(text)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_unspecified)


def replaced(word: str, stand_ins: dict[str, str]) -> str:
    """A name may be the whole word, or a part, as in group_physics.alice or alice_job.log."""
    if whole := stand_ins.get(word.lower()):
        return whole
    return PART.sub(lambda part: stand_ins.get(part[0].lower(), part[0]), word)
