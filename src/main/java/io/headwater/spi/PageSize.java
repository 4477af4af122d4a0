package io.headwater.spi;

/** How many rows to request so that a page fits a limit in bytes. It starts low, since rows may be of any size. */
public final class PageSize {
    private final int most;
    private int limit;

    /** Zero until a page has been noted. */
    private long bytesPerRow;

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

    /** Notes the size of a page's rows, for {@link #fitting}. */
    public synchronized void note(int rows, long bytes) {
        if (rows > 0) {
            bytesPerRow = Math.max(1, bytes / rows);
        }
    }

    /** How many rows like those last noted fit into so many bytes, however few that page had. */
    public synchronized int fitting(long maxBytes) {
        return (int) Math.max(1, Math.min(most, bytesPerRow == 0 ? limit : maxBytes / bytesPerRow));
    }

    /** Called after each page. The limit falls at once, but rises to at most four times the page's rows. */
    public synchronized void adapt(int rows, long bytes, int maxBytes) {
        if (rows > 0) {
            note(rows, bytes);
            // A tenth is left over, so that rows which vary a little are not fetched only to be cut off.
            limit = Math.min(fitting(maxBytes * 9L / 10), Math.max(limit, rows * 4));
        }
    }
}
