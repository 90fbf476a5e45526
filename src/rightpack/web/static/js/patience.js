// How long the page waits before it takes something away or gives it up.

export const RESULT_SHOWN_MS = 8000;
export const GOOD_NEWS_SHOWN_MS = 4000;
export const BAD_NEWS_SHOWN_MS = 10000;

export const VIEW_STALE_AFTER_MS = 1500;
export const FRAME_TIMEOUT_MS = 5000;
export const HEALTH_TIMEOUT_MS = 6000;
export const STATE_TIMEOUT_MS = 8000;

// Long, so that a wireless scanner which stalls is not taken to have sent two codes.
export const SCAN_PAUSE_MS = 1200;

// Until this long after a tap, nothing new at the same place can be pressed.
export const DOUBLE_TAP_MS = 600;
