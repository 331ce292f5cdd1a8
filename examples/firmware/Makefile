CFLAGS ?= -O2 -g -Wall -Wextra
PROGRAMS = fan_ecu relay_box
# In a checkout, scripts/run builds fanecu first.
FANECU ?= $(or $(wildcard ../../scripts/run),fanecu)

all: $(PROGRAMS)

$(PROGRAMS): %: %.c board.c board.h
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< board.c

test: all
	$(FANECU) test fan --map fan_ecu.ini --ecu ./fan_ecu
	$(FANECU) test box --dbc fanecu.dbc --dbc relay_box.dbc --peer ./relay_box

clean:
	rm -f $(PROGRAMS)

.PHONY: all test clean
