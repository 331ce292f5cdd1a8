/* Binds a map to the built-in DBC files. */
#include <stdlib.h>

#include "fuzz.h"
#include "fuzz_binding.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const files[] = {"fanecu.dbc", "obd2.dbc", "j1939-fan.dbc"};
    static struct dbc_set kept; /* so that they are read only once */
    struct text_list dbc_files = {files, G_N_ELEMENTS(files)};
    g_autofree char *text = fuzz_text(data, size);
    struct problem problem;
    int descriptor;

    if (kept.file_count == 0 && !dbc_set_load(&kept, dbc_files, &problem)) {
        abort();
    }
    if (text != NULL) {
        g_autofree char *path = path_of_text(text, &descriptor);

        run_binding((struct binding_request){.dbc_files = dbc_files, .map = path});
        close(descriptor);
    }
    return 0;
}
