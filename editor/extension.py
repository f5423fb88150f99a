from editor.erasing import erase_pins
from runtime.housekeeping.pins import erasing_pins

erasing_pins.connect(erase_pins)
