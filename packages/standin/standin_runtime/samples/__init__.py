"""The programs that the sample products ship."""
