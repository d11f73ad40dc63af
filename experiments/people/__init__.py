"""Those who took part: what they did, what they are paid, and their withdrawal."""
