package dev.leverage;

/**
 * Hears how far a call has come. The engine's own threads call it, one at a time, and it may not
 * call the engine.
 */
@FunctionalInterface
public interface ProgressListener {
  /**
   * Reports progress. An exception thrown here ends the call and frees its memory.
   *
   * @param stage a few words on the current stage, for people to read
   * @param fraction how much of this stage is done, from 0 to 1
   */
  void onProgress(String stage, double fraction);
}
