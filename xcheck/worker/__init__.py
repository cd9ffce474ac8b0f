"""What runs beside a framework. It needs Python 3.9, NumPy and that framework, and nothing else of ours."""
