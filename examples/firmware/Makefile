CFLAGS ?= -O2 -g -Wall -Wextra
PROGRAMS = fan_ecu relay_box

all: $(PROGRAMS)

$(PROGRAMS): %: %.c board.c board.h
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< board.c

clean:
	rm -f $(PROGRAMS)

.PHONY: all clean
