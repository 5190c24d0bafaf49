collect_ignore = ["record_skia.py"]  # It needs Skia, which the tests do not.
