"""Taking hosts, users and secrets out of a log, for a post to a public list.

Each name has one stand-in throughout, since it can decide a fault that two names differ.
"""

import re
from collections.abc import Iterable
from ipaddress import ip_address

from kb.addresses import MACHINE, SPELT, hide

SECRET = "REDACTED"
# The name of a variable, field or option that holds a secret, and not one that says where it is.
SECRET_NAME = (
    r"(?<![\w-])(?!SEC_)(?=[\w-]{0,60}?(?:(?i:passw(?:or)?d|passphrase|secret|token(?!s|iz)"
    r"|credential|cookie|(?:api|access|private)key|claim_?id"
    r"|(?:(?<!by)pass|(?<![a-z])(?:pwd?|auth|creds?)|[_-](?:key|pat|pin))(?![a-z]))"
    r"|[a-z](?:Key|Pass|Pwd)\b))[\w-]{1,80}+"
    r"(?i:(?<!file)(?<!path)(?<!dir)(?<!directory)(?<!methods)(?<!stdin))"
)
# After an opening quote, it runs to the closing one. A path or a variable only points to a secret.
SECRET_VALUE = (
    r"(?![$<]|/[a-z]{1,20}+/|(?i:true|false|undefined)\b)"
    r"(?:(?<=\")[^\"\n]{1,200}+(?=\")|(?<=')[^'\n]{1,200}+(?=')|[^\s\"',;]++)"
)
# In each, the group `kept` is what introduces the secret.
SECRETS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<kept>-----BEGIN [A-Z ]{1,40}-----\s?)[\w+/=\s]++",
        r"(?P<kept>)(?<![\w-])eyJ[\w-]{8,}+(?:\.[\w-]*+){0,2}",  # a JSON web token
        r"(?P<kept>>#)\d++#\d++(?:#(?:\[[^\]\n]{0,500}\])?[\w.]*+)?",  # a claim id
        r"(?P<kept>\b(?:Bearer|Authorization: \w{1,12}) )[\w.~+/=-]{8,}+",
        r"(?P<kept>://)[^\s/@:]{1,100}+:[^\s/@]{1,200}+(?=@)",
        r"(?P<kept>://[^\s?]{1,500}+\?)[^\s'\")>]++",  # a signed URL's query
        rf"(?P<kept>{SECRET_NAME}[\"']?[ \t]{{0,4}}+=[=>]?+[ \t]{{0,4}}+\\?+[\"']?+){SECRET_VALUE}",
        rf"(?P<kept>(?=-){SECRET_NAME}(?:[\"'],)?[ \t]{{1,4}}+[\"']?+)(?!-){SECRET_VALUE}",
        # After a colon comes prose as often as a value.
        rf"(?P<kept>{SECRET_NAME}[\"']?:(?: ?[\"']| (?=[^\s\d]{{0,40}}+\d))){SECRET_VALUE}",
        r"(?P<kept>(?:[Pp]assword|[Ss]ecret|_token|_key): ?)"
        r"[^\s\"',;]{1,500}+(?=[\"',;]|[ \t]*+(?:\n|$| -))",
        r"(?P<kept>\b(?:condor_store_cred|sshpass|login|mysql\w{0,9})(?: [^\n]{0,80}?)? -p ?)\S++",
        r"(?P<kept> (?:-u|--user)[ =][\"']?)(?!\d)[^\s:]{1,100}+:[^\s\"']++",
        r"(?P<kept>)\b(?:[0-9a-fA-F]{32,}+|A[KS]IA[A-Z0-9]{16})\b",
        r"(?P<kept>)(?<![\w-])(?:sk|hf|gh[opsu]|github_pat|glpat|xox[a-z])[_-]"
        r"(?=[a-z_-]{0,60}+[A-Z\d])[\w-]{12,}+",
        # Whatever its name, no word changes so often between letters and digits.
        r"(?P<kept>)(?<![^\W_])(?=[^\W_]{20})(?=(?:[^\W_]{0,20}?[A-Za-z]\d){3})[^\W_]++",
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
    r"|(?<![\w-])--(?:user(?:name)?|owner)[ =]"
    r"|\bTotal for |\buid=\d++\("
    rf"|^ *+\d++\.\d++ ++(?={NAME} ++\d\d?/\d)|^(?={NAME} ++(?:ID|CMD|DAG): )"
    rf"|(?<![\w.+-])(?=\d*+[A-Za-z][\w.+-]{{0,64}}+@[\w…]))(?P<name>[\w+-]{{1,64}}+(?:\.[\w+-]{{1,64}}+){{0,4}}+)",
    re.MULTILINE,
)
HOST = re.compile(
    r"(?:\w@|\b(?:[Hh]ost|[Mm]achine|[Nn]ode|[Dd]omain) [\"']|-- (?:Schedd|Submitter): "
    rf"|(?:\b[Mm]achine|\b[Hh]ost(?:name)?|_HOST|HOSTNAME|Domain|_DOMAIN){VALUE}|alias="
    r"|\b(?:host|machine|node|point|on|to|from) (?=[a-z][a-z-]{1,40}+\d[\w-]*+(?![./]\w))"
    r"|(?<![\w:\\])\\{2,4}+"
    r"|(?<![\w.-])(?=[A-Za-z][\w-]{0,20}?(?:-\d{1,3}+){4}\b)"  # as clouds name them: ip-10-1-2-3
    r"|\b(?!file)\w{2,9}://|^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d (?=\S++ \S+:))"
    rf"(?P<name>{NAME})(?![@\w])",
    re.MULTILINE,
)
# As in CORP\ann. In "failed\nagain", the backslash is an escape.
ACCOUNT = re.compile(
    r"(?<![\w\\/.-])(?!HK|AUTHORITY|BUILTIN)"
    r"(?P<domain>[A-Z][A-Z\d-]{1,14}+|[A-Za-z][\w-]{1,14}+(?!\\{1,2}+[nrtux]))"
    r"\\{1,2}+(?P<user>[A-Za-z][\w-]{1,63}+(?:\.[\w-]{1,63}+)?+)(?!\\)"
)
DOTTED = re.compile(r"(?<![\w.-])(?:[A-Za-z0-9][\w-]{0,62}+\.){1,8}[A-Za-z]{2,24}+(?![\w(-]|\.\w)")
DOMAIN = re.compile(
    r".*\.(?:com|org|net|edu|gov|mil|int|cloud|(?<!config\.)local|localdomain|internal|lan|domain"
    r"|cluster|corp|io|ai|eu|uk|de|fr|it|ch|es|nl|be|at|se|no|dk|fi|cz|pt|gr|hu|ro|ru|ie|il|tr|us"
    r"|ca|br|mx|ar|cl|au|nz|jp|cn|tw|kr|hk|sg|za)"
    r"|.*\..*\.(?:pl|in|rs|cc|md)",  # with one dot, these are files
    re.IGNORECASE,
)
MODULE = re.compile(r"(?:javax?|org|com|os|sys|self|torch|numpy|scipy|tensorflow|htcondor2?)\.")
FILE = re.compile(
    r"(?:Cred|Kbdd|Match|Master|Collector|Negotiator|Sched|Shadow|Start|Starter|Proc|SharedPort)Log.*"
    r"|.*\.(?:log|out|err|in|txt|dat|csv|tsv|json|xml|ya?ml|toml|ini|cfg|conf|config|local|lock|old"
    r"|tmp|bak|pid|sub|submit|dag|rescue|ad|sh|bash|csh|bat|cmd|exe|dll|so|py|pyc|pl|r|m|jl|js|c|h"
    r"|cc|cpp|rs|md|java|jar|class|tar|gz|tgz|bz2|xz|zst|zip|rpm|whl|sif|img|pem|crt|key|root|h5"
    r"|hdf5|npy|npz|pkl|pth|bin|db|fq|fa|fast[aq]|bam|vcf|png|pdf|html|sock|service|use|top)[.\d]*+",
    re.IGNORECASE,
)

STEP = r"(?:[\w.+~]|-(?!>)){1,255}+"
PATH = re.compile(
    rf"(?:(?<![\w<])|(?<![\w./-]){STEP}(?=/{STEP}/))(?:/{{1,3}}+{STEP}(?::\d++)?(?!=))++"
    rf"|(?:\b[A-Za-z]:|(?<![\w\\])(?=\\\\))(?:\\{{1,4}}+{STEP}(?:(?: {STEP}){{1,2}}(?=\\))?)++"
)
PATH_STEP = re.compile(r"\.*+[^/\\:.]++(?:\.++[^/\\:.]++)*+|\.++")
# Nobody keeps their own files in these.
SYSTEM_PATH = re.compile(
    r"(?:/usr(?:/local)?)?/(?:s?bin|lib(?:32|64|exec)?|share/(?:condor|doc)|include|etc|proc|sys)/"
    r"|/dev/(?!shm)|(?:/var)?/(?:log|lock|run)/condor/|(?i:[A-Z]:\\+Windows\\)"
)
# Any other step of a path may be the name of a person or a site.
COMMON_STEP = re.compile(
    r".|[\d._-]++|\.[\w.-]++|_?(?:ht)?condor(?:_\w++|-[\d.]++)?|(?:python|cluster|proc)[\w.]*\d"
    r"|fs_\w++|(?:tokens|passwords|config)\.d|history|spool_version|daemon_sock"
    r"|(?:usr|var|opt|etc|s?bin|lib|libexec|share|shared|local|global|srv|mnt|media|net|dev|shm|run"
    r"|tmp|temp|spool|lock|cache|execute|homes?|users?|scratch|staging|work|data|projects?|groups?"
    r"|store|storage|export|afs|nfs|eos|cvmfs|gpfs|lustre|ceph|ospool|public|protected|software|apps?"
    r"|src|build|envs?|venv|(?:ana|mini)?conda|python|bash|sh|java|docker|(?:site|dist)-packages"
    r"|jobs?|logs?|in|out|err|inputs?|outputs?|errors?|results?|tests?|scripts?|files?"
    r"|config|path|to|std(?:in|out|err)|program files|programdata|documents(?: and settings)?"
    r"|desktop|appdata)\d*+",
    re.IGNORECASE,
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
    """Codes, ports, versions, knobs, the names of files and common folders stay as they are."""
    text = SPELT.sub(hide, text)  # leaves name@…, whose name is then found as any user's is
    for secret in SECRETS:
        text = secret.sub(rf"\g<kept>{SECRET}", text)
    hosts = [*names(HOST, text), *filter(is_host, DOTTED.findall(text))]
    users = names(USER, text)
    for domain, user in ACCOUNT.findall(PATH.sub(" ", text)):
        hosts.append(domain)
        users += [] if NAMELESS.fullmatch(user) else [user]
    stand_ins = numbered("USER", users) | numbered("HOST", hosts)
    for host in hosts:  # "node7" alone is the same machine; "submit" alone is a word
        if not (short := host.partition(".")[0]).isalpha() and not short.isdigit():
            stand_ins.setdefault(short.lower(), stand_ins[host.lower()])
    text = SOCKET_OPTIONS.sub("", text)
    addresses = numbered("IP", filter(is_remote, IP_ADDRESS.findall(text)))
    text = IP_ADDRESS.sub(lambda found: addresses.get(found[0].lower(), found[0]), text)
    paths = [private_steps(path) for path in PATH.findall(text)]
    known = {*stand_ins, *map(str.lower, addresses.values())}
    steps = numbered("NAME", (step for path in paths for step in path if step not in known))
    text = PATH.sub(lambda path: path_replaced(path[0], steps), text)
    # A path's first private step may be its owner's name. Later ones are often plain words.
    owners = (next((step for step in path if not is_host(step)), "") for path in paths)
    stand_ins |= {owner: steps[owner] for owner in owners if owner in steps}
    return WORD.sub(lambda word: replaced(word[0], stand_ins), text)


def names(context: re.Pattern[str], text: str) -> list[str]:
    found = (match["name"] for match in context.finditer(text))
    return [name for name in found if not (NAMELESS.fullmatch(name) or name.isdigit())]


def numbered(kind: str, found: Iterable[str]) -> dict[str, str]:
    distinct = dict.fromkeys(name.lower() for name in found)
    return {name: f"{kind}{number}" for number, name in enumerate(distinct, 1)}


def is_host(name: str) -> bool:
    """Files, attributes and modules are dotted too, but a name in doubt is taken for a host."""
    first, *others = name.split(".")
    if DOMAIN.fullmatch(name):
        return others[-1].islower() or name.isupper()
    if not others or "_" in name or FILE.fullmatch(name) or MODULE.match(name):
        return False
    return name.islower() and (len(others) > 1 or first[-1:].isdigit())


def private_steps(path: str) -> list[str]:
    steps = [] if SYSTEM_PATH.match(path) else PATH_STEP.findall(path.lower().rstrip("."))
    if steps and FILE.fullmatch(steps[-1]):
        steps.pop()
    return [step for step in steps if not (COMMON_STEP.fullmatch(step) or NAMELESS.fullmatch(step))]


def path_replaced(path: str, stand_ins: dict[str, str]) -> str:
    if SYSTEM_PATH.match(path):
        return path
    return PATH_STEP.sub(lambda step: stand_ins.get(step[0].lower(), step[0]), path)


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
