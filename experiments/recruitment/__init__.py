"""Who may come, on what terms: offers, open and closed tasks, places and their cost."""
