"""The stimuli of the Go/No-Go task."""

from stimuli.gonogo.look import GoNoGoLook as GoNoGoLook
