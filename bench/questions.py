"""How often a question in plain words finds its note, beside TF-IDF over the same notes.

    uv run python -m bench.questions

A language model wrote questions.jsonl before it saw the notes, and then labelled each question with
the notes that answer it, if any. Tune on the odd lines, and report the even ones.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from bench.labelled import records
from corpus.notes import Note
from search.engine import open_engine
from search.reply import Request
from search.searcher import Searcher


def by_tfidf(notes: list[Note], texts: list[str]) -> list[list[str]]:
    whole = [
        " ".join([n.title, *n.asked, n.cause, n.fix, *(each.text for each in n.messages)])
        for n in notes
    ]
    model = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit(whole)
    scores = (model.transform(texts) @ model.transform(whole).T).toarray()
    return [[notes[n].id for n in row] for row in np.argsort(-scores, kind="stable")[:, :3]]


def report(searcher: Searcher, texts: list[str], labels: list[set[str]]) -> None:
    replies = [searcher.search(Request(text, 3)) for text in texts]
    ours = [[result.id for result in reply.results] for reply in replies]
    for name, found in {"condor-kb": ours, "TF-IDF": by_tfidf(searcher.notes, texts)}.items():
        pairs = [(ids, right) for ids, right in zip(found, labels, strict=True) if right]
        first, three = (np.mean([bool(r & {*ids[:n]}) for ids, r in pairs]) for n in (1, 3))
        print(f"  {name}: right first {first:.2f}, in three {three:.2f}, of {len(pairs)}")
    fixes = [(reply.fix, right) for reply, right in zip(replies, labels, strict=True)]
    print(f"  a fix is right {np.mean([fix in right for fix, right in fixes if fix]):.2f}")
    idle = [bool(fix) for fix, right in fixes if not right]
    print(f"  a fix is offered for {sum(idle)} of {len(idle)} that no note answers")


def main() -> None:
    questions = records(Path(__file__).with_name("questions.jsonl"))
    with TemporaryDirectory() as empty:
        searcher = Searcher(open_engine(Path(empty)))
        for name, half in {"Odd lines": questions[::2], "Even lines": questions[1::2]}.items():
            print(name)
            report(searcher, [q["text"] for q in half], [set(q["notes"]) for q in half])


if __name__ == "__main__":
    main()
