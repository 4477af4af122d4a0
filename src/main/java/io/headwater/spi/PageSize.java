package io.headwater.spi;

/** How many rows to request so that a page fits a limit in bytes. It starts low, since rows may be of any size. */
public final class PageSize {
    private final int most;
    private int limit;

    public PageSize(int first, int most) {
        this.limit = first;
        this.most = most;
    }

    public synchronized int limit() {
        return limit;
    }

    /** Called when a page of this many rows was too large to read. */
    public synchronized void shrink(int rows) {
        limit = Math.max(1, rows / 4);
    }

    /** Called after each page. The limit falls at once, but rises to at most four times the page's rows. */
    public synchronized void adapt(int rows, long bytes, int maxBytes) {
        if (rows > 0) {
            // A tenth is left over, so that rows which vary a little are not fetched only to be cut off.
            long fitting = maxBytes * 9L / 10 * rows / Math.max(1, bytes);
            limit = (int) Math.max(1, Math.min(Math.min(fitting, most), Math.max(limit, rows * 4L)));
        }
    }
}
