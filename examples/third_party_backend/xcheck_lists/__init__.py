"""A backend is a package that holds dialect.toml and adapter.py. xcheck never imports this file."""
