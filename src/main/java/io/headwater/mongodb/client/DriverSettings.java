package io.headwater.mongodb.client;

import com.mongodb.AuthenticationMechanism;
import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.ReadConcern;
import com.mongodb.connection.SslSettings;
import io.headwater.config.tls.TlsFileException;
import io.headwater.model.SourceException;
import io.headwater.mongodb.config.MongoConfig;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.bson.codecs.configuration.CodecRegistries;

/** A connector's settings, as the driver takes them. */
record DriverSettings(MongoConfig settings) {
    /** Timeouts that the connection string gives win over these. */
    MongoClientSettings forClient(Duration serverSelection, AwsWebIdentity webIdentity) {
        ConnectionString uri = settings.uri.connectionString();
        MongoClientSettings.Builder client = MongoClientSettings.builder()
                .codecRegistry(CodecRegistries.fromRegistries(
                        CodecRegistries.fromCodecs(new BsonSliceCodec()),
                        MongoClientSettings.getDefaultCodecRegistry()))
                .applicationName("headwater")
                .applyToClusterSettings(
                        cluster -> cluster.serverSelectionTimeout(serverSelection.toMillis(), TimeUnit.MILLISECONDS))
                .applyToSocketSettings(socket -> socket.readTimeout(60, TimeUnit.SECONDS))
                .applyConnectionString(uri)
                // Anything weaker could show a write that is then rolled back, or a shard's orphans.
                .readConcern(ReadConcern.MAJORITY);
        MongoCredential credential = uri.getCredential();
        if (credential != null
                && credential.getAuthenticationMechanism() == AuthenticationMechanism.MONGODB_AWS
                && credential.getUserName() == null
                && webIdentity.isConfigured()) {
            client.credential(
                    credential.withMechanismProperty(MongoCredential.AWS_CREDENTIAL_PROVIDER_KEY, webIdentity));
        }
        return client.build();
    }

    /** Each new socket reads the certificates again, so that a renewed one needs no restart. */
    SslSettings forSocket(SslSettings fromUri) {
        if (!settings.tls.hasFiles()) {
            return fromUri;
        }
        try {
            return SslSettings.builder(fromUri)
                    .enabled(true)
                    .context(settings.tls.context())
                    .build();
        } catch (TlsFileException e) {
            // The files were usable when the task started, so they may be half replaced.
            throw SourceException.outage(e.problem().withSetting());
        }
    }
}
