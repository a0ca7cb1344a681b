"""Short sentences as textbooks write them, generated with their trees."""
