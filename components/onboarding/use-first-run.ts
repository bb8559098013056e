export * from "@/components/onboarding/first-run";
