"""The commands, in the order that help lists them, and the examples that end their help."""

EXAMPLES = {
    "search": (
        "condor_q -hold | condor-kb search",
        "condor-kb search --file StarterLog.slot1",
        "condor-kb search 'Failed to execute job.sh: Exec format error'",
        "condor-kb search --query 'subject:shadow status:solved date:>2019'",
    ),
    "explain": (
        "condor-kb explain hold 13 2",
        "condor-kb explain SIGKILL",
        "condor-kb explain --file job.log",
    ),
    "show": ("condor-kb show stdout-directory-missing",),
    "serve": ("condor-kb serve --port 8080",),
    "sync": ("condor-kb sync --since 2024-01",),
    "ingest": ("condor-kb ingest condor-users.mbox saved-pages/",),
    "stats": ("condor-kb stats --json",),
    "export": ("condor-kb export > threads.jsonl",),
    "remove": ("condor-kb remove question@example.org",),
    "reindex": ("condor-kb reindex",),
}
OVERVIEW = (*EXAMPLES["search"][:2], EXAMPLES["explain"][0])


def epilog(calls: tuple[str, ...]) -> str:
    """Click leaves a paragraph that starts with \\b unwrapped."""
    return "\n  ".join([f"\b\nExample{'s' * (len(calls) > 1)}:", *calls])
