"""The entailment model, built from its safetensors and run by OpenVINO."""
