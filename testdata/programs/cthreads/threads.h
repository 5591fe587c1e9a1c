// cpu_in_c is the ns that threads have spent outside callbacks.
extern long cpu_in_c;
// disturbed counts the calls that were interrupted, and the signals that a thread was left with.
extern long disturbed;

long thread_cpu(void);
void run_long(void), run_short(void), run_callbacks(void), run_syscalls(void), run_signals(void);
