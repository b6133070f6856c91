package parallel

/*
#include <signal.h>
#include <unistd.h>

// The signals that stop a job or that Go's runtime needs, and that MPI or its network libraries may take.
static const int kept[] = {
	SIGUSR1, SIGUSR2, SIGTERM, SIGINT, SIGHUP, SIGQUIT,
	SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGURG, SIGPROF,
};
enum { kept_count = sizeof kept / sizeof kept[0] };

static struct sigaction saved[kept_count];
static volatile sig_atomic_t usr1_came;

static void note_usr1(int number) { usr1_came = 1; }

static void save_handlers(void) {
	for (int i = 0; i < kept_count; i++) {
		sigaction(kept[i], NULL, &saved[i]);
	}
	// MPICH's handler calls the one that it replaced, which Go's would not survive.
	struct sigaction stand_in = {.sa_handler = note_usr1, .sa_flags = SA_ONSTACK | SA_RESTART};
	sigemptyset(&stand_in.sa_mask);
	usr1_came = 0;
	sigaction(SIGUSR1, &stand_in, NULL);
}

static void restore_handlers(void) {
	for (int i = 0; i < kept_count; i++) {
		sigaction(kept[i], &saved[i], NULL);
	}
	if (usr1_came) {
		kill(getpid(), SIGUSR1);
	}
}
*/
import "C"

// keepSignalHandlers makes a call that starts or stops MPI, and then puts Go's signal handlers
// back. MPICH installs its own for USR1, and UCX for HUP and for faults. They lack SA_ONSTACK, so
// they would run on a goroutine's small stack. A USR1 that comes during the call is delivered after it.
func keepSignalHandlers(call func()) {
	C.save_handlers()
	call()
	C.restore_handlers()
}
