export * from "@/lib/payload/formats";
