/* A stand-in for inpoutx64.dll, with one parallel port at 0x378. It touches no hardware.
 *
 * As with the real one, a write reports nothing, and an address with no port behind it reads 255.
 * Each level of the data lines is added to lines.bin in the working folder. Files there set its state:
 *   driver-closed   the driver did not start
 *   port-dead       the port no longer answers
 */
#include <stdio.h>
#include <windows.h>

#define EXPORT __declspec(dllexport)
enum { DATA = 0x378, CONTROL = DATA + 2, LINES_ARE_INPUTS = 0x20, NOTHING = 0xFF };

/* As another program may have left them. */
static unsigned char data = 99, control = 0x0C | LINES_ARE_INPUTS;

static int exists(const char *name) { return GetFileAttributesA(name) != INVALID_FILE_ATTRIBUTES; }

EXPORT BOOL IsInpOutDriverOpen(void) { return !exists("driver-closed"); }

EXPORT void Out32(short address, short value) {
  static FILE *lines;
  if (!IsInpOutDriverOpen() || exists("port-dead")) return;
  if (address == CONTROL) control = value;
  if (address == DATA) data = value;
  if (address == DATA && !(control & LINES_ARE_INPUTS)) {
    if (!lines) lines = fopen("lines.bin", "ab");
    fputc(data, lines);
    fflush(lines);
  }
}

EXPORT short Inp32(short address) {
  if (!IsInpOutDriverOpen()) return 0;
  if (exists("port-dead")) return NOTHING;
  if (address == CONTROL) return control;
  return address == DATA && !(control & LINES_ARE_INPUTS) ? data : NOTHING;
}
