/**
 * What {@code ./demo} runs. A {@link Scene} writes to a database; its {@link Show}
 * runs the connector and consumes the topics; the page draws those records, and sees nothing of the databases.
 */
package io.headwater.demo;
