"""Accuracy and speed tables. Run each as `python -m benchmarks.<name>`."""
