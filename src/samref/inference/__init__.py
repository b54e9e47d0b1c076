"""Model files, input windows and ONNX Runtime sessions."""
