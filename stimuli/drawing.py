"""All that a task's own look can draw with."""

from stimuli.doors import Door
from stimuli.figures import Box, Cross, Disc, Drawing, Placed, Polygon, Scene
from stimuli.layout import column, row
from stimuli.pictures import Picture
from stimuli.text import Text

__all__ = ["Box", "Cross", "Disc", "Door", "Drawing", "Picture", "Placed", "Polygon", "Scene", "Text"]
__all__ += ["column", "row"]
