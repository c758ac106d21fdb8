"""The phrases by which people advise, ask for more, and say how it went."""

import re
import string
from typing import Literal

Verdict = Literal["worked", "failed"]

READ = 1500  # characters of a message; people say these things early
STOPS = ".,;:!()"
# Lower case, one space between words, and "." or "?" as a word between clauses.
FOLD = bytes.maketrans(
    f'{string.ascii_uppercase}{STOPS}\n\t"*-_'.encode(),
    f"{string.ascii_lowercase}{'.' * len(STOPS)}      ".encode(),
)
LINK = re.compile(r"https?://\S++")


def plain(prose: str) -> str:
    """The form in which the phrases below are looked for."""
    text = LINK.sub("link", prose[:READ]).replace("n?t", "nt").replace("\n\n", " . ")
    folded = text.encode("ascii", "ignore").translate(FOLD, b"'`").decode()
    return f" . {' '.join(folded.replace('.', ' . ').replace('?', ' ? ').split())} . "


def phrases(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf" (?:{'|'.join(alternatives)})(?= )")


NOT = r"(?:not|never|(?:did|does|do|is|was|has|have|wo|ca)nt|cannot)"
TROUBLE = r"(?:problem|issue|error|bug|trouble|failure|warning|note|crash)(?:e?s)?"
WELL = r"(?:fine|great|perfectly|well|nicely|beautifully|correctly|properly|ok|as expected|again)"
THAT = r"(?:that|this|it|which|(?:your|that|this|the) (?:fix|\w*ion|patch|tip|advice|workaround))"

WORKED = phrases(
    rf"(?:\.|{THAT}) (?:\w+ly |indeed |also |all |has |have |seem(?:s|ed) to (?:have )?|did )?"
    r"(?:worked|fix(?:ed|es)|solve[ds]|resolve[ds]|helped|cured|did it|did the job)",
    rf"(?:that|your \w+) (?:works|seem(?:s|ed) to (?:work|fix|solve))|\. (?:it |this )?works"
    rf"(?: {WELL})?(?= \.)",
    r"(?:did|does|done|do) the trick|like a charm|that was (?:it|the (?:problem|issue|culprit|key))",
    rf"(?:works|working|worked|runs|builds|compiles|passes|fine|good|well|ok|fixed|solved)"
    rf"(?: {WELL})? now",
    rf"now (?:it |everything |all |(?:the|my) \w+ )?(?:is |are |seems to )?(?:works?|working|runs?"
    rf"|running|builds|compiles|passes|fine)(?= \.| {WELL}| and| as| with)",
    rf"(?:fix(?:ed|es)|solve[ds]|resolve[ds]) (?:my|our|the|this|that) (?:\w+ )?{TROUBLE}",
    rf"{TROUBLE} (?:is |are |was |has |have |now |been |seems |to |be )*+"
    r"(?:solved|resolved|fixed|gone|went away|goes away|disappeared)",
    r"(?:exactly|just|precisely) what (?:i|we) (?:needed|need|wanted|(?:was|were|am) looking for)",
    r"(?:got|have|made) (?:it|this|that|everything|things) (?:all )?(?:to work|work|working|running)",
    r"answer(?:s|ed) my questions?|all is (?:well|good|fine)|(?:has been|was) (?:solved|resolved)",
    r"no longer (?:get|getting|see|seeing|have|occurs?|fails?|crash\w*|appears?)",
    rf"now its (?:working|fine)|(?:\.|everything|all) (?:is )?(?:works|working|worked) {WELL}",
    r"and (?:it|everything|all) (?:worked|works|seems (?:to work|fine))|you (?:were|are) (?:\w+ly )?(?:right|correct)"
    r"(?= \. (?:\w+ ){0,12}(?:works|worked|fixed|solved))",
)
FAILED = phrases(
    rf"{NOT} (?:\w+ly |seem to |appear to |quite |yet )?(?:help|helped|(?:fix|solve|resolve)d?"
    r"|fixed|make (?:a|any) difference|change anything|do the trick)(?! but)",
    rf"(?:{THAT}|but|still|\.) (?:also |still )?(?:did |does |is )?{NOT} (?:seem to )?work(?:ing)?",
    rf"{NOT} work either",
    rf"still (?:\w+ly )?(?:{NOT}|no|fail\w*|get|gets|getting|got|see|seeing|have the|having|has the"
    r"|the same|same|crash\w*|unable|happen\w*|occur\w*|there|stuck|broken|gives?|throws?|receiv\w+"
    r"|persists?|idle|held|on hold|hangs?|complain\w+|segfaults?|does not|can not)",
    rf"(?:get|gets|getting|got|gives?|gave|with|but|\.) (?:exactly )?(?:the )?(?:exact )?same "
    r"(?:errors?|results?|failure|message)",
    rf"no (?:luck|avail|joy|success|effect|difference|change(?= \.))|without success"
    rf"|{TROUBLE} (?:persists?|remains?)|nothing (?:changed|changes|helped|works)",
    r"(?:already tried|tried (?:that|this) already)",
)
# Ahead of a verdict in its clause, these make it a hope or a denial.
HEDGE = phrases(
    NOT,
    r"if|whether|hope\w*|should|would|will|ill|might|may|could|can|unless|until|before|how|why|no"
    r"|none|neither|nothing|only|used to|previously|thought|when|sometimes|to get|to make",
)
# Right after one, these take it back.
RESERVATION = re.compile(r"(?: \w++){0,8}+ \?|(?: \w++){0,5} (?:before|previously|until|only) ")
OWN_FIX = phrases(
    r"(?:i|we|ive|weve|\.) (?:\w+ly |have |just |think i |think ive |now |did )*+"
    r"(?:figured|(?:solved|fixed|resolved|sorted) (?:it|this|that|my|our|the)|worked (?:it out|around)"
    rf"|(?:found|discovered|identified|tracked down) (?:it|out|the (?:\w+ )?{TROUBLE}|my \w+"
    r"|(?:the|a) (?:solution|answer|cause|culprit|fix|reason|workaround|(?:\w+ )?way)|what)|ended up"
    r"|got (?:it|this) (?:to work|working|figured|sorted)|reali[sz]ed|forgot|had forgotten"
    r"|(?:managed|was able) to (?:fix|solve|resolve|figure|work around|get (?:it|this)))",
    r"(?:fixed|solved|resolved) (?:\w+ )?(?:by|after)|(?:it|there) was an? (?:\w+ )?"
    rf"(?:{TROUBLE}|mistake|typo|conflict)|was causing|red herring|false alarm|for (?:any|those)\w* who",
    rf"(?:the|my|our) (?:{TROUBLE}|solution|fix|answer|cause|culprit|trick|mistake) (?:was|turned)",
    r"turn(?:s|ed) out|never ?mind|my (?:bad|mistake|fault)|(?:answer|reply)\w* (?:to )?my ?(?:own|self)",
    r"for (?:the record|the archives?|posterity|future reference)|in case (?:it helps )?(?:any|some)(?:one|body)",
    r"\. (?:problem |issue )?(?:solved|resolved)",
)
# What the sender did, in a message that complains of nothing.
DEED = phrases(
    r"(?:i|we|ive|weve) (?:\w+ly |have |just |then |now )*+(?:changed|added|removed|switched|set"
    r"|replaced|upgraded|updated|reinstalled|moved|used|created|decided|found|had to|needed to)"
)
DOUBT = phrases(r"\?|errors?|fail\w*|help me|please|but|however|still|unfortunately")
THANKS = phrases(r"thanks?(?! (?:you )?in advance)|thx|thanx|awesome|perfect|excellent|brilliant")
REQUEST = phrases(
    r"(?:can|could|would|will) you (?:please |also |perhaps |possibly )*+"
    r"(?:send|post|provide|share|show|give|tell|attach|paste|e?mail|pm|explain|clarify|elaborate"
    r"|confirm|describe|be more)",
    r"please (?:send|post|provide|share|show|attach|paste|e?mail|pm|clarify|describe)",
    r"(?:what|which) (?:\w+ )?(?:version|os|platform)s?|what do you mean|more (?:details?|info\w*) \?",
    r"(?:need|without) (?:some |to see )?more (?:details?|info\w*)|\. what (?:is|are|does|do) (?:your|the)",
    r"(?:ill|will|let me|we are|were|am|im) (?:\w+ )?(?:look\w* into|get back|investigat\w+|find out)",
)
SAME_HERE = phrases(
    r"(?:i|we|im|ive|were) (?:am |are |have |also |too |just )*+"
    r"(?:have|having|had|see|seeing|get|getting|got|facing|experienc\w+|hit|r[au]n\w* into) "
    r"(?:exactly )?(?:the|a|this) (?:very |exact )?(?:same|similar)",
    rf"me too|same here|same {TROUBLE} here|any (?:updates?|news|progress|luck|ideas?)",
    r"did (?:you|anyone) (?:ever )?(?:find|solve|figure|resolve|get (?:this|it|a))",
    r"(?:does|can|could|has) (?:any|some)(?:one|body)|please help|how (?:do|can) (?:i|we)",
    r"thanks? (?:you )?in advance",
)
ADVICE = phrases(
    r"you (?:\w+ly |may |might |will |just |also )*+(?:can|could|should|need|must|want to|have to)",
    r"you(?:ll|d) (?:\w+ )?(?:need|want|have)|try|make sure|instead|workaround|suggest|recommend",
    r"(?:\.|just|please|then) (?:use|set|add|change|remove|check|run|see|upgrade|install|put)",
    r"because|caused by|due to|(?:the|your) (?:problem|issue|reason|solution|fix) is",
    r"fixed|should (?:work|be|fix)|a look at|hope (?:this|that|it) helps|here is|heres|means",
)


def says(cue: re.Pattern[str], words: str) -> int | None:
    """Where a phrase is first said as a fact, rather than hoped for, denied or asked."""
    for found in cue.finditer(words):
        clause = words.rfind(" . ", 0, found.start() + 3)
        clause = max(clause, words.rfind(" but ", 0, found.start() + 5), found.start() - 60)
        if not (
            HEDGE.search(words, clause, found.start() + 1) or RESERVATION.match(words, found.end())
        ):
            return found.start()
    return None


def verdict(words: str) -> Verdict | None:
    """None also when the sender says both, as in "that fixed it, but it still crashes"."""
    worked, failed = says(WORKED, words), says(FAILED, words)
    if failed is None:
        return None if worked is None else "worked"
    return "failed" if worked is None or failed < worked else None
