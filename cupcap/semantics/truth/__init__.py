"""Truth: English questions answered over a world of facts."""
