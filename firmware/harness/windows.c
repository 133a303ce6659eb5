/* A DLL's entry point. With it zig need not build MinGW's C library, which takes a minute. */
int DllMainCRTStartup(void *module, unsigned reason, void *reserved) {
    (void)module, (void)reason, (void)reserved;
    return 1;
}
