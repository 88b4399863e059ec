package io.lakereplay.client.preflight;

/** Receives the steps and warnings of a launch, until the job is submitted. */
public interface LaunchProgressListener {
  LaunchProgressListener NONE =
      new LaunchProgressListener() {
        @Override
        public void onStep(String step) {}

        @Override
        public void onNote(String note) {}
      };

  /** Reports the current step, such as "waiting for destination". */
  void onStep(String step);

  /** Reports a finding that does not prevent the launch. */
  void onNote(String note);
}
