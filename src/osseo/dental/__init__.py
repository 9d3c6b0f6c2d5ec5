"""The dental study: resonance frequencies of an implant in bone."""
