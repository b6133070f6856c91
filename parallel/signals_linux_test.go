package parallel

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
	"time"
)

func TestUSR1DuringMPIsStartIsDeliveredAfterIt(t *testing.T) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	defer signal.Stop(signals)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	keepSignalHandlers(func() {
		// A signal to this very thread is handled before the call returns.
		err := syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGUSR1)
		if err != nil {
			t.Error(err)
		}
	})
	select {
	case <-signals:
	case <-time.After(time.Minute):
		t.Error("the signal was lost")
	}
}
