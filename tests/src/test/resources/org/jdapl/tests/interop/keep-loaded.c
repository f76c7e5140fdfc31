/* C DAPL unloads a provider while that provider's thread may still be ending, and then crashes. Preloading this prevents that. */
int dlclose(void *library)
{
    (void)library;
    return 0;
}
