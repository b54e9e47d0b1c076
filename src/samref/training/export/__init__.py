"""ONNX export, quantization and adapter files."""
