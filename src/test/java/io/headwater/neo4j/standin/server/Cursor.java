package io.headwater.neo4j.standin.server;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.UUID;
import org.neo4j.internal.kernel.api.exceptions.ProcedureException;
import org.neo4j.kernel.api.exceptions.Status;

/** A change identifier, laid out like those in Neo4j's manual. */
record Cursor(UUID database, long txId, long seq) {
    /** The {@code seq} of a cursor that lies after its whole transaction. */
    static final long WHOLE = -1;

    static Cursor parse(String id) throws ProcedureException {
        try {
            ByteBuffer bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(id));
            bytes.get();
            return new Cursor(new UUID(bytes.getLong(), bytes.getLong()), bytes.getLong(), bytes.getLong());
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            throw new ProcedureFailure(Status.ChangeDataCapture.InvalidIdentifier, "Invalid change identifier.");
        }
    }

    String id() {
        return Base64.getUrlEncoder()
                .encodeToString(ByteBuffer.allocate(33)
                        .put((byte) 3)
                        .putLong(database.getMostSignificantBits())
                        .putLong(database.getLeastSignificantBits())
                        .putLong(txId)
                        .putLong(seq)
                        .array());
    }
}
