"""Any file: reading text and tables as people save them, and writing results whole."""
