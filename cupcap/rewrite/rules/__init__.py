"""Users' rules: reading them, finding their left sides, and putting their right sides in place."""
