/** BSON read in place: values are slices of the driver's bytes. */
package io.headwater.mongodb.value;
