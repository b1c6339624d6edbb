"""The stimuli of the casino task."""

from stimuli.casino.look import CasinoLook as CasinoLook
