/* Prints what C's registry lists. Its own complaints go to standard output too, hence the prefix. */
#include <dat2/udat.h>
#include <stdio.h>

enum { MAX_ENTRIES = 4096 };

int main(void)
{
    static DAT_PROVIDER_INFO entries[MAX_ENTRIES];
    static DAT_PROVIDER_INFO *pointers[MAX_ENTRIES];
    DAT_COUNT count = 0;

    for (int i = 0; i < MAX_ENTRIES; i++)
        pointers[i] = &entries[i];
    if (dat_registry_list_providers(MAX_ENTRIES, &count, pointers) != DAT_SUCCESS)
        return 1;
    for (int i = 0; i < count; i++)
        printf("\nlisted %u.%u %s %s\n", entries[i].dapl_version_major, entries[i].dapl_version_minor,
               entries[i].is_thread_safe ? "true" : "false", entries[i].ia_name);
    return 0;
}
