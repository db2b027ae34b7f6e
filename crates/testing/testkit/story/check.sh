#!/bin/sh
# The project's CI.
said=$(sh greet.sh Ada)
[ "$said" = "Hello, Ada" ] && exit 0
echo "error: expected \"Hello, Ada\", got \"$said\""
exit 1
