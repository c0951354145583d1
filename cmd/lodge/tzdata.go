package main

import _ "time/tzdata" // timers name time zones, and the image has no zone files
