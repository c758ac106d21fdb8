"""The condor-kb command: arguments and printing."""
