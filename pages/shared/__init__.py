"""What the pages share: the frame around them, each user's state, and widgets."""
