"""Data shipped in the wheel: field notes on HTCondor faults, and code tables."""
