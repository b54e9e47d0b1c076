"""The pipeline: the only orchestration of the stages from input to entities."""
