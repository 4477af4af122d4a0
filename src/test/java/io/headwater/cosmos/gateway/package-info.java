/**
 * A stand-in for a Cosmos DB account: a loopback HTTPS gateway that the real SDK talks to. It follows the documented
 * behaviour of the service. It has no queries, no direct mode, and a hash of its own.
 */
package io.headwater.cosmos.gateway;
