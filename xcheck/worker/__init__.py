"""What runs beside a framework. It needs only Python 3.9, NumPy and that framework, and imports nothing else of ours."""
