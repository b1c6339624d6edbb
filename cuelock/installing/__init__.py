"""Setting up a study on a PC: its folder, and its shortcut on the desktop."""
