package bucket

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// withChecksumSetting honours request_checksum_calculation=when_required. The uploader names an algorithm in
// every request, whatever the setting, and the client then sends an aws-chunked body, which many S3 servers refuse.
func withChecksumSetting(client *s3.Client) transfermanager.S3APIClient {
	if client.Options().RequestChecksumCalculation == aws.RequestChecksumCalculationWhenRequired {
		return noChecksums{client}
	}
	return client
}

type noChecksums struct{ *s3.Client }

func (c noChecksums) PutObject(ctx context.Context, in *s3.PutObjectInput, options ...func(*s3.Options)) (*s3.PutObjectOutput, error) {
	in.ChecksumAlgorithm = ""
	return c.Client.PutObject(ctx, in, options...)
}

func (c noChecksums) CreateMultipartUpload(ctx context.Context, in *s3.CreateMultipartUploadInput, options ...func(*s3.Options)) (*s3.CreateMultipartUploadOutput, error) {
	in.ChecksumAlgorithm = ""
	return c.Client.CreateMultipartUpload(ctx, in, options...)
}

func (c noChecksums) UploadPart(ctx context.Context, in *s3.UploadPartInput, options ...func(*s3.Options)) (*s3.UploadPartOutput, error) {
	in.ChecksumAlgorithm = ""
	return c.Client.UploadPart(ctx, in, options...)
}
